import lzma

import pytest

from inputs import ROOT, planted_log

pytest.register_assert_rewrite("harness")

from harness import Database  # noqa: E402


@pytest.fixture(scope="session")
def new_db(tmp_path_factory):
    """Makes a Database in a folder of its own. The file does not exist yet."""
    return lambda: Database(tmp_path_factory.mktemp("db") / "site.db")


@pytest.fixture
def db(new_db):
    return new_db()


@pytest.fixture(scope="session")
def planted():
    """planted(seed=2, days=30, sessions=300) is the path of that log. Do not change it."""
    return planted_log


@pytest.fixture(scope="session")
def shared():
    """The folder of public test data."""
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs the public data in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def shared_log(shared, tmp_path_factory):
    """shared_log("nasa-one-day") is the path of that public log, unpacked."""
    folder = tmp_path_factory.mktemp("shared")

    def unpacked(name):
        log = folder / f"{name}.log"
        if not log.exists():
            log.write_bytes(lzma.decompress((shared / "logs" / f"{name}.log.xz").read_bytes()))
        return log

    return unpacked
