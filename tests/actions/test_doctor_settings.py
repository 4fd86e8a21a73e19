"""`doctor` looks at the per-user files too."""

from memviz.actions.access import set_rule
from memviz.actions.upkeep import examine
from memviz.model.access import Level
from memviz.store.access import AccessFile


def test_a_bad_setting_and_damaged_rules_are_both_listed(repo):
    set_rule(repo.memory, "*", "*", Level.READ)
    assert examine(repo.memory) == []
    repo.memory.user_settings.write_text("backups = 'many'\n")
    AccessFile(repo.memory.checkout).path.write_text("{")
    setting, rules = examine(repo.memory)
    assert "backups" in setting.message
    assert "access rules are damaged" in rules.message
