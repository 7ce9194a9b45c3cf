//! The test points at one depth of a TAP document, and whether they meet their plan.

use crate::formats::{Cases, Tally};

#[derive(Default)]
pub struct Level {
    pub indent: usize,
    pub plan: Option<u64>,
    pub plan_came_last: bool,
    pub points: u64,
    /// A `# Subtest` comment awaits its point.
    pub announced: bool,
    /// What its own `pragma` said about lines that are not TAP.
    pub strict: Option<bool>,
    /// Of the leaves at and under this level.
    pub tally: Tally,
    pub errors: u64,
    pub flaw: Option<String>,
    pub cases: Cases,
    /// Zero when the points' numbers are 1 to `points` in some order.
    numbering: u64,
}

impl Level {
    pub fn at(indent: usize) -> Self {
        Self { indent, ..Self::default() }
    }

    pub fn count_point(&mut self, number: Option<u64>) {
        self.points += 1;
        let scrambled =
            |number: u64| number.wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29).wrapping_pow(3);
        let own = scrambled(number.unwrap_or(self.points));
        self.numbering = self.numbering.wrapping_add(own).wrapping_sub(scrambled(self.points));
    }

    pub fn is_complete(&self) -> bool {
        self.plan.is_some_and(|plan| self.plan_came_last || self.points >= plan)
    }

    pub fn unmet_plan(&self) -> Option<String> {
        let points = self.points;
        match self.plan {
            None => Some("the TAP output has no plan, so it may have stopped early".into()),
            Some(plan) if plan != points => {
                let (tests, were) =
                    (if plan == 1 { "test" } else { "tests" }, if points == 1 { "was" } else { "were" });
                Some(format!("the plan says {plan} {tests} but {points} {were} reported"))
            }
            Some(plan) if self.numbering != 0 => Some(format!("the tests are not numbered 1 to {plan}")),
            Some(_) => None,
        }
    }

    pub fn shows_failure(&self) -> bool {
        self.tally.failed > 0 || self.errors > 0
    }

    pub fn absorb(&mut self, inner: Level) {
        self.tally += inner.tally;
        self.errors += inner.errors;
        self.flaw = self.flaw.take().or(inner.flaw);
        self.cases.extend(inner.cases.iter());
    }
}
