language: en
parts:
  normalizer: {use: english_normalizer}
  phonemizer: {use: english_g2p}
stages:
- {use: nbest, size: 20, sharpness: 0.5, beam: 4}
- {use: normalize}
- {use: g2p}
- {use: tokenize, unit: word}
- use: places
  defaults: [spotter-c2c6645b/values.csv]
- {use: spot, model: spotter-c2c6645b}
- use: dialogue
  wording:
    before: [um, uh, er, oh, well, okay, ok, 'yes', yeah, 'no', just, maybe, a, an,
      the, it's, it is, make it, how about]
    after: [please, thanks, thank you, then, i think, i guess]
    choosing: [take, me, go, to, with, pick, choose, select, let's, i'll, i want,
      number, option, one, 'on', in, at]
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
    negations: [not, don't, except, anything but, avoid, none, neither, nothing, never
        mind, no idea, wait, hold on, again, pardon]
