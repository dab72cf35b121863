from dataclasses import replace

from bellcheck.reporting.patches import plan_repair


def changed(finding, **fix):
    return replace(finding, fix=replace(finding.fix, **fix))


def test_only_a_sole_fix_is_applied_but_any_goes_in_a_patch(refuted):
    one_of_two = changed(refuted, sole=False)
    assert plan_repair([refuted], only_sole=True).edits == refuted.fix.edits
    assert plan_repair([one_of_two], only_sole=True).edits == ()
    assert plan_repair([one_of_two], only_sole=False).edits == refuted.fix.edits


def test_each_fault_that_is_left_has_a_reason(audited, refuted):
    repair = plan_repair([*audited, changed(refuted, edits=())], only_sole=True)
    assert repair.mended == (refuted,)
    assert [reason for _, reason in repair.left] == [
        "no fix was found",
        "no fix was found",
        "its fix has to be made by hand",
    ]


def test_the_same_edit_is_made_once_and_a_clashing_one_not_at_all(refuted):
    clashing = changed(refuted, edits=(replace(refuted.fix.edits[0], new="2"),))
    repair = plan_repair([refuted, refuted, clashing], only_sole=True)
    assert repair.edits == refuted.fix.edits
    assert repair.left == ((clashing, "its fix overlaps another; run again"),)
