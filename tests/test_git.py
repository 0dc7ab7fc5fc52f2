import pandas as pd
import pytest

from triadic.io.git import is_repository, read_git, tracked_files


def test_commits_are_groups_of_files_whatever_their_names(repository):
    odd = ["M", "R100", "-x; echo $HOME", "sp ace/é.txt"]
    repository.commit("a", "b")
    repository.commit()
    repository.commit(*odd)
    events = read_git(repository.path)
    assert list(events) == [("a", "b"), tuple(sorted(odd))]
    assert events.times[0] == pd.Timestamp("2023-11-16", tz="UTC")
    assert sorted(tracked_files(repository.path)) == events.nodes.tolist()


def test_renames_are_followed_and_a_reused_name_is_another_file(repository):
    repository.commit("a", "x")
    repository.git("mv", "a", "b")
    repository.commit()
    repository.commit("a", "y")
    repository.git("mv", "b", "c")
    repository.commit("x")
    repository.git("rm", "y")
    repository.commit("c")
    assert list(read_git(repository.path)) == [("c", "x"), ("c",), ("a", "y"), ("c", "x"), ("c", "y")]
    assert tracked_files(repository.path) == ["a", "c", "x"]


def test_merges_are_skipped_and_a_branch_may_edit_the_old_name(repository):
    repository.commit("old", "x")
    repository.git("branch", "side")
    repository.git("mv", "old", "new")
    repository.commit()
    repository.git("checkout", "side")
    repository.commit("old", "y")
    repository.git("checkout", "main")
    repository.git("merge", "side")
    assert list(read_git(repository.path)) == [("new", "x"), ("new",), ("new", "y")]


def test_by_author(repository):
    repository.commit("a", "b", author="ann")
    repository.commit("a", author="bo")
    repository.days += 100
    repository.commit("a", author="cy")
    assert sorted(read_git(repository.path, by="author")) == [("ann",), ("ann", "bo"), ("cy",)]
    assert len(read_git(repository.path, by="author", window="1d")) == 4


def test_settings_and_the_environment_change_nothing(repository, tmp_path, monkeypatch):
    repository.commit("a", "src/b")
    repository.git("mv", "a", "c")
    repository.commit("src/b", "src/d")
    settings = {"diff.renames": "copies", "log.showRoot": "no", "color.ui": "always", "log.follow": "yes"}
    for name, value in settings.items():
        repository.git("config", name, value)
    monkeypatch.setenv("GIT_DIR", str(tmp_path))
    assert list(read_git(repository.path)) == [("c", "src/b"), ("c", "src/b", "src/d")]
    assert list(read_git(repository.path / "src")) == [("b",), ("b", "d")]
    assert is_repository(repository.path)
    assert not is_repository(repository.path / "src")


def test_a_shallow_clone_has_no_commit_of_every_file(repository, tmp_path):
    for name in "abcd":
        repository.commit(name)
    repository.git("clone", "--depth", "2", repository.path.as_uri(), str(tmp_path / "shallow"))
    events = read_git(tmp_path / "shallow")
    assert list(events) == [("d",)]
    assert "shallow" in events.notes[-1]


def test_no_history_is_refused(repository, tmp_path):
    with pytest.raises(ValueError, match="no commit yet"):
        read_git(repository.path)
    repository.commit()
    with pytest.raises(ValueError, match="no commit changes a file"):
        read_git(repository.path)
    with pytest.raises(ValueError, match="not a git repository"):
        read_git(tmp_path)
    with pytest.raises(FileNotFoundError):
        read_git(tmp_path / "nowhere")
