import subprocess
import sys

from tests.models import write_model


def config(repo, *arguments):
    command = [sys.executable, "-m", "memviz", "config", *map(str, arguments)]
    return subprocess.run(command, cwd=repo.root, capture_output=True, encoding="utf-8")


def test_switching_on_embeds_the_entries_and_reports_beside_the_json(repo, tmp_path):
    repo.store("Fleet", "Every automobile has a plate.")
    refused = config(repo, "semantic_model", tmp_path / "model")
    assert (refused.returncode, "There is no folder" in refused.stderr) == (2, True)
    assert config(repo, "semantic_model", write_model(tmp_path / "model")).returncode == 0
    done = config(repo, "semantic", "true", "--json")
    assert done.stdout.strip() == '{"key": "semantic", "value": true}'
    assert "Indexing meanings" in done.stderr
    vectors = repo.memory.store.layout().local / "vectors.sqlite"
    assert vectors.exists()
    config(repo, "semantic", "false")
    assert not vectors.exists()
