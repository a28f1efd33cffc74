# Korean road guidance. `malgil:` paths point into the installed package, so a copy of this file
# works from anywhere.
language: ko
parts:
  normalizer: korean_normalizer
  phonemizer: {use: korean_g2p, ignore_spaces: true}
stages:
  - {use: nbest, size: 20, ignore_spaces: true}
  - normalize
  - g2p
  - {use: tokenize, unit: character}
  - use: places
    defaults: ["malgil:road_ko/terms.csv", "malgil:road_ko/places.csv"]
  - use: spot
    model: malgil:road_ko/model/spotter
    canonical: {time: time, address: address, destination: address, source: address, via: address, place: address}
