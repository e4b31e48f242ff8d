"""The edit transducer. `model.py` is the way in, and `transducer.py` defines the distribution.

Terms
-----
A *bundle* is the morphosyntactic description of a form, such as `N;PL;ABL`, and a *tag* is one
part of it, such as `PL`. A *cell* is a lemma with a bundle.

The transducer reads the lemma letter by letter, and at each *step* takes one *action*: it copies
the letter, deletes it, inserts a letter, or moves on to the next *slot*, the place of the stem or
of one tag's affix (`slots.py`). The actions that turn a lemma into a form are a *derivation*:

    ev, N;PL;ABL    copy copy | next l e r | next d e n | copy (the edge of the word)

An *edit* is a deletion or an insertion, and a *run* is the edits between two copies. There are two
*directions*: all this is done once from the left, and once from the right on reversed words.

An *attribute* is one fact about a step, such as the next letter or the last vowel written
(`attributes.py`). From the attributes, two *experts* judge which action to take:

- The MaxEnt expert adds up the weights of *features*. A feature is the values of a few attributes
  together with a *condition* on the bundle, and a *template* says which (`templates.py`).
- The forest's decision trees ask about one attribute at a time, and *vote* (`forest.py`).

Most steps copy a letter that nothing could change. Where a part of the MaxEnt expert is sure of
that, the rest are not asked (`experts.py`).

A *sibling* is another form of the same lemma that training had (`siblings.py`). An *echo* is an
insertion that repeats a letter nearby. Both give the MaxEnt expert *hints* of the next action.

Adding a feature
----------------
1. To combine attributes that exist, add a line to `templates.py`, and go to step 4.
2. Name the new attribute in `attributes.py`, such as `"ends_in_vowel": 1` in `ENVIRONMENT`.
3. Set it where that record is filled, here in the last loop of `environment.describe`:
   `here.ends_in_vowel = sound_of(sound_classes, lemma[-1]) == sounds.VOWEL`.
   The trees now ask about it, and templates can name it. Every buffer grows to fit.
4. Raise `FEATURES_VERSION` in `storage.py`, so that saved models are fitted again from their rows.
   Do so after any change that gives saved weights or trees another meaning. Then run
   `python tests/formats/make.py`, which saves a tiny model of the new version for the tests.

`wugsmith/kernels.py` says how to check indices, and when to delete compiled code. The settings in
this package were chosen on the development sets of the tasks in `docs/results.md`, unless a comment
gives another origin.
"""
