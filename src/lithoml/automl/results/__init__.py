"""Answers, scores, words and figures."""
