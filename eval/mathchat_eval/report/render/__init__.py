"""A document as files: the page with its charts and transcripts, Markdown, LaTeX and CSV."""
