from pathlib import Path

from curation.project.fingerprint import ENTRY_POINTS, code_files, write_fingerprints
from menuset.params import read_yaml
from tests.conftest import ROOT
from tests.helpers import HERE, files_of, refusal, run, write


def test_an_old_workspace_gets_what_is_new_and_keeps_the_rest(workspace):
    run("git", "init", "-q")
    write("data/params.yaml", "# mine\nsplit:\n  seed: 7\n")
    write("data/overrides.csv", "id,action\nx1,drop\n")
    run("curate", "init", "data")
    assert Path("data/dvc.yaml").read_bytes() == (ROOT / "dvc.yaml").read_bytes()
    params = read_yaml(Path("data/params.yaml"))
    assert (params["split"]["seed"], params["split"]["by"], params["filter"]["min_photos"]) == (7, "dish", 6)
    assert "# mine" in Path("data/params.yaml").read_text() and "x1" in Path("data/overrides.csv").read_text()
    assert "analytics = false" in Path("data/.dvc/config").read_text()


def test_another_projects_pipeline_is_left_alone(workspace):
    write("dvc.yaml", "stages:\n  train:\n    cmd: python train.py\n")
    assert "another stage named train" in refusal("curate", "init", ".")


def test_a_fingerprint_covers_what_the_stage_imports_and_no_other_stage():
    names = {file.name for file in code_files(ENTRY_POINTS["text"])}
    assert {"text.py", "mojibake.py", "batch.py", "tables.py"} <= names and "split.py" not in names


def test_editing_how_restaurants_merge_or_are_fetched_reruns_no_stage():
    covered = set().union(*map(code_files, ENTRY_POINTS.values()))
    crawling = {ROOT / "crawler/snapshot/restaurants.py", *ROOT.glob("crawler/fetching/*.py")}
    assert all(map(Path.is_file, crawling)) and ROOT / "crawler/snapshot/schemas.py" in covered
    assert not crawling & covered


def test_an_edit_made_while_a_stage_runs_changes_its_next_fingerprint(workspace):
    def changed_by(path, row):
        write_fingerprints(HERE)
        before = files_of(HERE.fingerprints)
        path.write_text(row)
        write_fingerprints(HERE)
        return {str(stage) for stage, found in files_of(HERE.fingerprints).items() if found != before[stage]}

    assert changed_by(HERE.overrides, "id,action\na,drop\n") == {"text", "audit", "match"}
    assert changed_by(HERE.pinned_splits, "id,split\na,test\n") == {"filter", "split"}
