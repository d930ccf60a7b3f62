import pytest


@pytest.fixture
def house(start):
    harness = start("analysis")
    harness.home()
    return harness
