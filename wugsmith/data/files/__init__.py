"""From bytes to tables and back: text, workbooks, safe writing and the model file."""
