//! `check` finds the faults that are planted in the examples' and creatures' clips.

mod judge;
mod props;
mod trial;

#[test]
fn most_visible_faults_are_found_at_their_joint() {
    let tally = trial::run(1, 20);
    assert!(tally.visible >= 25 && 100 * tally.found >= 95 * tally.visible && tally.false_alarms.is_empty(), "{tally}");
}
