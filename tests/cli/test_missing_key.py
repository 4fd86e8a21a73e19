"""What the command line says of a key that is missing, or could go missing."""

from tests.privacy import TEXT, TITLE, key_file


def test_what_is_locked_does_not_pass_for_fresh_or_absent(run, repo):
    entry = repo.add(TITLE, TEXT, private=True)
    assert run("list").err == ""
    key_file().unlink()
    assert "not read or searched: 1 entry" in run("list", "wombat").err
    assert "not read or searched: 1 entry" in run("status").err
    assert run("list").out.splitlines()[1].split()[:2] == [entry, "locked"]
    assert "memviz key import" in run("attachments", entry, code=2).err


def test_a_backup_of_one_says_that_it_lacks_the_key(run, repo):
    repo.add("Money", "Amounts are cents.")
    assert run("backup").err == ""
    repo.add(TITLE, TEXT, private=True)
    assert "no backup holds the key" in run("backup").err
