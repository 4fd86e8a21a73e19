import pytest

from memviz.model.errors import Refusal
from memviz.sync.knowledge.reading import read_record
from memviz.sync.knowledge.record import Constraint

PATH = "docs/adr/0007-queue-jobs.md"
BODY = "## Context\n\nJobs get lost.\n\n## Decision\n\nQueue every job.\n"


def record(top="", *, title="# 7. Queue jobs", body=BODY, path=PATH):
    return read_record(path, f"{title}\n\n{top}\n\n{body}")


@pytest.mark.parametrize(
    "top",
    [
        "## Status\n\nAccepted",
        "## Status: Accepted",
        "### 1. Status\n✅ **Approved** on 2024-03-01",
        "Status\n------\n\nAccepted",
        "* Status: accepted <!-- or rejected -->\n* Date: 2024-03-01",
        "Date: 2024-03-01\nStatus: Accepted",
        "**Status**: :white_check_mark: Accepted",
        "**Date:** 2024-03-01 | **Status:** Accepted | **Owner:** Ops",
        "> **Status:** Accepted",
        "__Status__: `accepted`",
        "**Status**\n\nAccepted",
        "| Field | Value |\n|---|---|\n| **Status** | Implemented |",
        "| Date | Status | Owner |\n|---|---|---|\n| 2024-03-01 | Accepted | Ops |",
        "Date | Status\n--- | ---\n2024-03-01 | Accepted",
        "![](https://img.shields.io/badge/status-accepted-green)",
        "```yaml\nstatus: accepted\ndate: 2024-03-01\n```",
        "## Status\n\n- [ ] Proposed\n- [x] Accepted\n- [ ] Rejected",
        "## Status\n\n| On | Status |\n|-|-|\n| 2023 | Proposed |\n| 2024 | Accepted |",
        "## Statut\n\n*Acceptée*",
        "**Estado:** Aceptado",
        "## ステータス\n\n承認済み",
        "状态：已接受",
        "Статус: Принято",
    ],
)
def test_a_status_is_found_wherever_it_is_written(top):
    found = record(top)
    assert (found.status, found.title, found.summary) == (
        "accepted",
        "Queue jobs",
        "Queue every job.",
    )


@pytest.mark.parametrize(
    ("words", "status"),
    [
        ("~~Accepted~~ Superseded by ADR-9", "superseded"),
        ("Accepted\n\nSuperceded by [9. Streams](0009-streams.md)", "superseded"),
        ("Accepted\nSuperseded by ADR-9", "superseded"),
        ("Accepted, later superseded by ADR-9", "superseded"),
        ("Proposed → Accepted → Deprecated", "deprecated"),
        ("Ersetzt durch ADR-9", "superseded"),
        ("Accepted. Supersedes ADR-3.", "accepted"),
        ("Accepted. Ersetzt ADR-3.", "accepted"),
        ("Accepted (replaced ADR-3)", "accepted"),
        ("Accepted. ADR-3 is superseded by this.", "accepted"),
        ("Accepted; the retry rule is superseded by ADR-9", "accepted"),
        ("Accepted. Superseded by ADR-9 for billing jobs.", "accepted"),
        ("Accepted. Rejected options are below.", "accepted"),
        ("Accepted\n\nSuperseded by: none", "accepted"),
        ("Partially superseded by ADR-9", "accepted"),
        ("Superseded in part by ADR-9", "accepted"),
        ("Proposed (approved by one team of two)", "proposed"),
        ("Proposed. Will be accepted after the trial.", "proposed"),
        ("Not accepted", "rejected"),
        ("Withdrawn", "rejected"),
        ("Proposed | Accepted | Superseded", "unknown"),
        ("Ask Ops", "unknown"),
    ],
)
def test_the_words_of_a_status_are_understood(words, status):
    assert record(f"## Status\n\n{words}").status == status


@pytest.mark.parametrize(
    "elsewhere",
    [
        "```\n## Status\n\nRejected\n```",
        "<!--\nStatus: rejected\n-->",
        "    Status: rejected",
        "## Example\n\n### Status\n\nRejected",
        "## Options\n\n### Cron\n\nStatus: rejected",
        "## Options\n\n### Cron\n\n#### Status\n\nRejected",
    ],
)
def test_the_status_of_an_example_or_an_option_is_not_the_records(elsewhere):
    assert record(body=f"{BODY}\n{elsewhere}\n").status == "unknown"


@pytest.mark.parametrize(
    ("where", "status"),
    [
        ({"top": "> **Note:** This ADR is deprecated.\n\nStatus: accepted"}, "deprecated"),
        ({"top": "Status: accepted\nSuperseded by: ADR-9"}, "superseded"),
        ({"title": "# [Rejected] Queue jobs"}, "rejected"),
        ({"path": "adr/superseded/0007-queue-jobs.md"}, "superseded"),
    ],
)
def test_any_sign_of_retirement_counts(where, status):
    found = record(**where)
    assert (found.status, found.title) == (status, "Queue jobs")


@pytest.mark.parametrize(
    ("heading", "title"),
    [
        ("# ADR-0007: Queue jobs", "Queue jobs"),
        ("# ADR 7 – Queue jobs", "Queue jobs"),
        ("# [ADR007] **Queue** jobs", "Queue jobs"),
        ("# OPS-ADR-007: Queue jobs", "Queue jobs"),
        ("# 2024-03-01 Queue jobs", "Queue jobs"),
        ("Queue jobs\n===", "Queue jobs"),
        ("# ADR 7\n\n## Title\n\nQueue all jobs", "Queue all jobs"),
        ("# 12 factor apps", "12 factor apps"),
        ("# 3.11 is our oldest Python", "3.11 is our oldest Python"),
        ("# UTF-8 everywhere in C#", "UTF-8 everywhere in C#"),
        ("# Keep `__init__` empty", "Keep __init__ empty"),
        ("# Status codes for errors", "Status codes for errors"),
        ("", "Queue jobs"),
    ],
)
def test_a_title_loses_its_numbering_and_nothing_else(heading, title):
    assert record(title=heading).title == title


@pytest.mark.parametrize(
    ("body", "summary"),
    [
        (
            "## Decision Drivers\n\n* Cost\n\n## Decision Outcome\n\n"
            'Chosen option: "[Redis](redis.md)", because\n\n* it is there.\n* it is quick.\n\n'
            "### Consequences\n\n* Good, because cheap",
            'Chosen option: "Redis", because it is there; it is quick.',
        ),
        (
            "## Decision\n\nWe considered two options:\n\n1. cron\n2. a queue\n\n"
            "With cron we will lose jobs.\n\nWe chose the queue.",
            "We chose the queue.",
        ),
        ("## Decision\n\nWe discussed three options. Cron is simple.", ""),
        (
            "## Options\n\n### Option 1: Cron\n\n### Option 2: A queue\n\n"
            "## Decision\n\nWe chose option 2. Option 1 loses jobs.",
            "We chose option 2 (A queue).",
        ),
        ("## Decision\n\n**Option A: A queue**", "**Option A: A queue**."),
        ("## Decision\n\n![plan](a.png)\n\nUse ~~cron~~ `Queue<T>`.", "Use `Queue<T>`."),
        (
            "## Overview\n\n**Background:** Jobs get lost.\n\n**Decision:** Queue them all.",
            "Queue them all.",
        ),
        (
            "## Overview\n\n**Why:** Jobs get lost.\n**Decision:** Queue\nthem all.",
            "Queue them all.",
        ),
        ("## Decision\n\n- [ ] Use cron\n  - Run it hourly\n- [X] Use a queue", "Use a queue."),
        ("## Decision\n\nWe will use:\n\n- [x] a queue\n- [ ] cron", "We will use: a queue."),
        ("## Decision\n\n- [ ] Add a queue\n- [ ] Drop cron", "Add a queue. Drop cron."),
        ("## Decision\n\nAccepted. Queue them all.", "Queue them all."),
        ("## Entscheidung\n\nAlle Jobs laufen asynchron.", "Alle Jobs laufen asynchron."),
        ("## Context\n\nWe use cron, and we will lose jobs.", ""),
    ],
)
def test_the_summary_is_the_decision(body, summary):
    assert record(body=body).summary == summary


def test_a_long_decision_is_cut_between_sentences():
    summary = record(body="## Decision\n\n" + "Queue jobs, e.g. Mail and Billing. " * 30).summary
    assert 250 < len(summary) <= 300
    assert summary.endswith("Billing.")


def test_a_policy_is_summed_up_by_its_rule():
    found = record("Keys leak. Keys must be rotated yearly.", body="", path="policies/keys.md")
    assert (found.type, found.summary) == ("policy", "Keys must be rotated yearly.")


def test_frontmatter_gives_every_field():
    found = read_record(
        PATH,
        "---\nid: jobs\ntype: Policy\nlayer: Organisation\ntitle: Jobs\nsummary: Queue them.\n"
        "status: accepted\ntags: [ops, jobs]\nsupersededBy:\nconstraints:\n"
        "  - {operator: must_not_use, pattern: cron, severity: BLOCK}\n  - No timers\n---\n",
    )
    assert (found.declared_id, found.type, found.layer) == ("jobs", "policy", "org")
    assert (found.title, found.summary, found.status) == ("Jobs", "Queue them.", "accepted")
    assert found.tags == ("ops", "jobs")
    assert found.constraints == (
        Constraint(operator="must_not_use", pattern="cron", severity="block"),
        Constraint(message="No timers"),
    )


@pytest.mark.parametrize(
    "front",
    [
        "---\ntitle: ADR 7: Queue jobs\nstatus: accepted\ndeciders: @ops\n---",
        "---\nStatus: **Accepted**\n---",
        "---\nstatus:accepted\n---",
        "---\ndate: 1\nstatus: accepted\ndate: 2\n---",
        "---\nstatus: accepted\ntags:\n\t- ops\n...",
        "---\nstatus: accepted",
        "\n<!-- MIT -->\n---\nstatus: accepted\nid: 7\n---",
        '+++\nstatus = "accepted"\ndate = 2024-03-01\n+++',
    ],
)
def test_frontmatter_is_read_as_people_write_it(front):
    found = read_record(PATH, f"{front}\n\n# Queue jobs\n\n{BODY}\n---\n\nThe end.")
    assert (found.title, found.status, found.declared_id) == ("Queue jobs", "accepted", None)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("# Jobs\n<<<<<<< ours\nAccepted\n=======\nRejected\n>>>>>>> theirs\n", "conflict markers"),
        ("---\na: &a [x]\nb: *a\n---\n# Jobs", "Line 3 uses a YAML alias"),
        ("---\nstatus: accepted\nstatus: rejected\n---\n# Jobs", "twice"),
        ("+++\nstatus = accepted\n+++\n# Jobs", "not valid TOML"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(text, cause):
    with pytest.raises(Refusal, match=cause):
        read_record(PATH, text)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("0001-empty.md", " \n"),
        ("adr000-template.md", f"# Anything\n\n{BODY}"),
        ("NNNN-title.md", f"# Anything\n\n{BODY}"),
        ("blank.md", f"# {{Short title}}\n\n{BODY}"),
        ("README.md", f"# How we decide\n\n{BODY}"),
        ("all.md", "# Log\n\n- [One](0001-a.md)\n- [Two](0002-b.md)"),
        ("0002-moved.rst", ".. include:: ../other/0002-moved.rst\n"),
    ],
)
def test_templates_indexes_and_empty_files_are_skipped(name, text):
    assert read_record(f"adr/{name}", text) is None


@pytest.mark.parametrize("name", ["0004-email-template.md", "0004-index.md", "0004-jobs/README.md"])
def test_a_record_that_only_looks_like_one_of_those_is_kept(name):
    assert record(path=f"adr/{name}").title == "Queue jobs"


@pytest.mark.parametrize(
    "text",
    [
        "# Context:\n\nJobs get lost.\n\n## Last year\n\nMany did.\n\n# Decision:\n\nQueue them.",
        "# Background\n\nJobs get lost.\n\n# Workers\n\nThere are two.",
        "# Status: Accepted\n\n# Decision\n\nQueue them.",
        "## Considered Options\n\nTwo.\n\n## Decision\n\nQueue them.",
        "# Problem statement:\n\nJobs get lost.",
    ],
)
def test_a_sections_name_is_not_the_title(text):
    assert read_record(PATH, text).title == "Queue jobs"


@pytest.mark.parametrize("title", ["Rule 1", "Policy: passwords", "Validation"])
def test_a_title_may_start_like_a_sections_name(title):
    assert record(title=f"# {title}", path="adr/0001-r.md").title == title


@pytest.mark.parametrize(
    ("history", "status"),
    [
        ("2021-02-01 Accepted\n2022-02-01 Deprecated\n2022-09-01 Accepted again", "accepted"),
        ("- Accepted, May 2022\n- Deprecated, March 2022\n- Accepted, June 2021", "accepted"),
        ("- 2022-02-01 Deprecated\n- 2021-02-01 Accepted", "deprecated"),
        ("- 2021-02-01 Superseded by ADR-9\n- 2022-02-01 Accepted", "accepted"),
        ("- 2021-02-01 Superseded by ADR-9\n- 2022-02-01 Amended", "superseded"),
        ("| On | Status |\n|-|-|\n| 2021 | Rejected |\n| 2022 | Proposed |", "proposed"),
        ("Accepted → Deprecated → Accepted", "accepted"),
        ("- Accepted\n- Deprecated\n- Reinstated", "accepted"),
        ("- Deprecated\n- Accepted", "deprecated"),
        ("Accepted on 2022-02-01\n\nSuperseded by [2021 plan](0009-plan.md)", "superseded"),
    ],
)
def test_the_latest_step_of_a_history_wins(history, status):
    assert record(f"## Status\n\n{history}").status == status


@pytest.mark.parametrize(
    ("decision", "summary"),
    [
        ("Note that a job is any slow task.\n\n- Queue every job.", "Queue every job."),
        ("We gathered ideas from:\n\n- A book\n\nQueue every job.", "Queue every job."),
        ("### Where the jobs go:\n\nQueue every job.", "Queue every job."),
        ("However, we chose a queue.", "We chose a queue."),
        ("Note that jobs must queue. Two run.", "Note that jobs must queue. Two run."),
    ],
)
def test_a_summary_starts_at_the_decision(decision, summary):
    assert record(body=f"## Decision\n\n{decision}\n").summary == summary
