"""An evaluation's scores as text, as JSON and as a page."""
