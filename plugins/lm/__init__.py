"""Language models, their training, and the rescoring of lattices with them."""
