"""Korean parts of speech, phrase chunks and head phrases, as features for the spotter."""
