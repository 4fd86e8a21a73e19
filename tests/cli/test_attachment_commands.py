def test_a_file_is_attached_listed_saved_and_detached(repo, run, ask):
    entry = repo.store("Refunds", "Refunds take three days.")
    repo.write({"flow.bin": b"\0\1\2"})
    assert "flow.bin  3 bytes" in run("attach", "Refunds", "flow.bin", "--caption", "Money").out
    assert not ask("attach", entry, "flow.bin", "--caption", "Money")["changed"]
    (listed,) = ask("attachments", entry)["attachments"]
    assert (listed["text"], listed["missing"]) == ("Money", False)
    run("save-attachment", entry, "flow.bin", "copy.bin")
    assert (repo.root / "copy.bin").read_bytes() == b"\0\1\2"
    assert "exists" in run("save-attachment", entry, "flow.bin", "copy.bin", code=2).err
    assert "It has: flow.bin." in run("detach", entry, "other.bin", code=2).err
    assert ask("detach", entry, "flow.bin")["attachments"] == []
    assert "Detached flow.bin" in run("log", entry).out
    assert len(ask("log")["revisions"]) == len(ask("log", entry)["revisions"]) == 3


def test_an_entry_is_found_by_its_attachments_name_and_text(repo, run):
    entry = repo.store("Refunds", "Refunds take three days.")
    repo.store("Dates", "Dates are stored in UTC.")
    repo.write({"settlement.txt": "The ledger closes at midnight."})
    run("attach", entry, "settlement.txt")
    for word in "settlement", "midnight":
        found = run("list", word).out
        assert "Refunds" in found
        assert "Dates" not in found


def test_show_names_the_attachments_and_an_unusual_kind(run, repo):
    entry = repo.add("Money", "Amounts are cents.")
    assert not {"Attached", "Kind"} & set(run("show", entry).out.split())
    run("attach", entry, "README.md")
    run("correct", entry, "Keep amounts in cents.", "--kind", "goal")
    assert {"Attached README.md", "Kind     goal"} <= set(run("show", entry).out.splitlines())
