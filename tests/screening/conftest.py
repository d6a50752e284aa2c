import pytest


@pytest.fixture
def small_chunks(monkeypatch):
    """Cut spaces into chunks of 50, so that small ones have many."""
    for module in ("space", "screen"):
        monkeypatch.setattr(f"lithoml.screening.{module}.CHUNK_ROWS", 50)
