import pytest


@pytest.fixture
def small_chunks(monkeypatch):
    """Cut spaces into chunks of 50, so that small ones have many."""
    monkeypatch.setattr("lithoml.screening.space.CHUNK_ROWS", 50)
