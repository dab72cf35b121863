"""Findings -> terminal text, JSON, Markdown, HTML, SARIF and GitHub annotations."""
