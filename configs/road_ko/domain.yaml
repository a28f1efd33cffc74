# `malgil train domain road_ko` builds model/ from this.
corpus: corpus/*.tsv
spotter:
  variants: 6
  max_features: 140000
  terms: [category, preference, road_type, own_place]
  groups:
    - [area, station, terminal, landmark, university, hospital, rest_area]
    - [expressway, road, bridge, tunnel, interchange]
lm: {units: char, embedding: 96, cells: 192, order: 6, epochs: 6, dropout: 0.2, learning_rate: 0.008}
