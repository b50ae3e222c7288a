import pytest

from tests.conformance.driver import running_driver
from tests.conformance.test_scenarios import test_a_client_passes  # noqa: F401  It takes this module's driver.
from tests.support.dotnet import dotnet


@pytest.fixture(scope="module")
def driver(built):
    with running_driver([dotnet(), built("Checks"), "Driver.Run"]) as running:
        yield running
