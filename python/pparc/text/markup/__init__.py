"""The parts of Markdown, HTML and LaTeX that are not prose."""
