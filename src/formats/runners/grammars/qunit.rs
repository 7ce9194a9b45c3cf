//! QUnit's command prints nothing but TAP, which names it by its totals.

use super::prelude::*;

pub const RUNNER: Runner = Runner { name: "qunit", ..super::tap::TAPE };
