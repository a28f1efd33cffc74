# English road guidance. `malgil:` paths point into the installed package, so a copy of this file
# works from anywhere.
language: en
parts:
  normalizer: english_normalizer
  phonemizer: english_g2p
stages:
  - {use: nbest, size: 20, sharpness: 0.5, beam: 4}
  - normalize
  - g2p
  - {use: tokenize, unit: word}
  - use: places
    defaults: ["malgil:road_en/terms.csv", "malgil:road_en/places.csv"]
  - use: spot
    model: malgil:road_en/model/spotter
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
    wording:
      before: [um, uh, er, oh, well, okay, ok, "yes", yeah, "no", just, maybe, a, an, the, it's, it is, make it, how about]
      after: [please, thanks, thank you, then, i think, i guess]
      choosing: [take, me, go, to, with, pick, choose, select, let's, i'll, i want, number, option, one, "on", in, at]
      ordinals:
        - [first, top, one]
        - [second, two]
        - [third, three]
        - [fourth, four]
        - [fifth, five]
        - [sixth, six]
        - [seventh, seven]
        - [eighth, eight]
        - [ninth, nine]
        - [tenth, ten]
      last: [last, final, bottom]
      counters: [st, nd, rd, th]
      pronouns: [one, option, result]
      corrections: [i mean, actually, sorry]
      negations: [not, don't, except, anything but, avoid, none, neither, nothing, never mind, no idea, wait,
                  hold on, again, pardon]
