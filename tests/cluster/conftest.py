import pytest

from tests.cluster.servers import running_cluster


@pytest.fixture(scope="session")
def shared_cluster(tmp_path_factory):
    with running_cluster(tmp_path_factory.mktemp("cluster")) as cluster:
        yield cluster


@pytest.fixture
def cluster(shared_cluster):
    """Empty, with a replica for each primary."""
    shared_cluster.empty()
    return shared_cluster
