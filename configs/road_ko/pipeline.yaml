# Korean road guidance. `malgil:` paths point into the installed package, so a copy of this file
# works from anywhere.
language: ko
parts:
  normalizer: korean_normalizer
  phonemizer: {use: korean_g2p, ignore_spaces: true}
  lm: {use: lm, path: "malgil:road_ko/model/lm"}
stages:
  # The LM is sure of itself, yet misheard names hide in its runners-up: keep many, and flatten.
  - {use: rescore, beam: 16}
  - {use: nbest, size: 16, sharpness: 0.27, beam: 4, ignore_spaces: true}
  - normalize
  - g2p
  - {use: tokenize, unit: character}
  - use: places
    defaults: ["malgil:road_ko/terms.csv", "malgil:road_ko/places.csv"]
  - use: spot
    model: malgil:road_ko/model/spotter
    canonical: {time: time, address: address, destination: address, source: address, via: address, place: address}
  - use: dialogue
    interchangeable: [[source, destination, via, avoid, place, address]]
    stand_ins: {category: [destination, via]}
    actions:
      destination: search_route
      source: search_route
      via: add_via
      avoid: change_route
      address: search_address
      category: search_place
      preference: change_route
    picked_slot: destination
    picked_slots: {search_route: destination, add_via: via, change_route: via, confirm_route: via,
                   search_address: place, search_place: place, ask_traffic: place}
    blank_labels: [other, fragment]
    wording:
      before: [음, 어, 아, 그, 저, 저기, 거기, 네, 예, 응, 그럼, 그러면, 그냥, 일단, 뭐, 그러니까, 뭐더라]
      after: [요, 이요, 야, 이야, 예요, 이에요, 입니다, 인데, 인데요, 이지, 지, 죠, 로, 으로, 쪽, 방향, 방면, 근처,
              앞, 말이야, 라고, 이라고, 해, 해 줘, 해 주세요, 할게, 할래, 하자, 부탁해, 부탁합니다, 좀]
      choosing: [가, 가자, 가 줘, 가 주세요, 갈게, 갈래, 갑시다, 안내, 선택, 줘, 주세요, 좋아, 좋겠다, 좋겠어,
                 이, 을, 를, 에, 있는, 지점]
      ordinals:
        - [첫 번째, 첫째, 일 번, 처음, 맨 처음, 맨 위, 맨 앞, 제일 위, 한 번째]
        - [두 번째, 둘째, 이 번]
        - [세 번째, 셋째, 삼 번]
        - [네 번째, 넷째, 사 번]
        - [다섯 번째, 다섯째, 오 번]
        - [여섯 번째, 여섯째, 육 번]
        - [일곱 번째, 일곱째, 칠 번]
        - [여덟 번째, 여덟째, 팔 번]
        - [아홉 번째, 아홉째, 구 번]
        - [열 번째, 열째, 십 번]
      last: [마지막, 맨 마지막, 제일 마지막, 맨 끝, 맨 아래, 맨 밑, 제일 아래, 맨 뒤]
      counters: [번, 번째]
      pronouns: [거, 꺼, 것, 걸, 껄, 게, 곳, 데, 장소]
      corrections: [아니, 말고, 아니고, 아니라]
      negations: [싫, 빼고, 별로, 말자, 가지 마, 안 가, 안 갈, 피해, 몰라, 모르, 글쎄, 없어, 없는데, 잠깐, 잠시만,
                  됐어, 다시, 뭐라고]
