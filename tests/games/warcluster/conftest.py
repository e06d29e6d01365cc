import pytest

from tests.games.warcluster.commanders import Galaxy


@pytest.fixture
async def galaxy(rumpus):
    return await Galaxy.open(rumpus)
