"""Word, subword and bilingual vectors: training, storage, look-up and measures."""
