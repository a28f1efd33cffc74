# `malgil train domain road_en` builds model/ from this.
corpus: corpus/*.tsv
spotter:
  variants: 8
  max_features: 50000
  terms: [category, preference, road_type, own_place]
  groups:
    - [area, station, terminal, landmark, university, hospital]
    - [expressway, road, bridge, tunnel]
