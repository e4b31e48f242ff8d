"""A model of how people inflect and rate nonce words, after Albright & Hayes (2003).

- A *change* is what happens at one edge of a word: add `d`, or turn the last vowel from `ɪ` to `ʌ`.
  Each form makes one change at its lemma's end and one at its beginning. Either may be empty.
- A *site* is a place in a word where a change could be made. It is a *hit* if the word makes it.
- A *rule* is a change with a context. Its *scope* is the number of sites in that context, and its
  *confidence* is a lower limit on the share of hits among them.

Words are *coded* here, with one character for each segment, and read from the edge inwards. So the
same code serves both edges, and for the end of a word everything is written backwards.
"""
