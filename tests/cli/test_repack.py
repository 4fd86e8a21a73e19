def test_repack_says_how_many_files_went(repo, run, ask):
    assert "nothing to repack" in run("repack").out
    for title in "ABC":
        repo.store(title, "It floods.")
    assert run("repack").out == "History has 2 files fewer.\n"
    assert ask("repack") == {"fewer": 0}
    run("init", "--commit")
    assert "git knows its files by name" in run("repack").out
