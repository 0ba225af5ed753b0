//! The cyclic shifts C_v that one root offers (TS 38.211 6.3.3.1).

use serde::{Deserialize, Serialize};

use super::{Format, LONG_LENGTH, inverse_root};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RestrictedSet {
    #[default]
    Unrestricted,
    TypeA,
    TypeB,
}

/// N_CS for a zeroCorrelationZoneConfig; `None` where the standard allows none.
pub fn shift_step(format: Format, set: RestrictedSet, zone: usize) -> Option<usize> {
    use RestrictedSet::{TypeA, TypeB, Unrestricted};
    let steps: &[usize] = match (format.fixed_scs_hz, set) {
        (None, Unrestricted) => &[0, 2, 4, 6, 8, 10, 12, 13, 15, 17, 19, 23, 27, 34, 46, 69],
        (None, _) => &[],
        (Some(1250.0), Unrestricted) => &[0, 13, 15, 18, 22, 26, 32, 38, 46, 59, 76, 93, 119, 167, 279, 419],
        (Some(1250.0), TypeA) => &[15, 18, 22, 26, 32, 38, 46, 55, 68, 82, 100, 128, 158, 202, 237],
        (Some(1250.0), TypeB) => &[15, 18, 22, 26, 32, 38, 46, 55, 68, 82, 100, 118, 137],
        (Some(_), Unrestricted) => &[0, 13, 26, 33, 38, 41, 49, 55, 64, 76, 93, 119, 139, 209, 279, 419],
        (Some(_), TypeA) => &[36, 57, 72, 81, 89, 94, 103, 112, 121, 132, 137, 152, 173, 195, 216, 237],
        (Some(_), TypeB) => &[36, 57, 60, 63, 65, 68, 71, 77, 81, 85, 97, 109, 122, 137],
    };
    steps.get(zone).copied()
}

/// The shifts of `root`, in order of v. A restricted set leaves some roots with none.
pub fn cyclic_shifts(length: usize, root: usize, step: usize, set: RestrictedSet) -> Vec<usize> {
    if set == RestrictedSet::Unrestricted {
        return (0..length.checked_div(step).unwrap_or(1)).map(|v| v * step).collect();
    }
    let inverse = inverse_root(root, LONG_LENGTH);
    let doppler_shift = inverse.min(LONG_LENGTH - inverse) as i64;
    let step = step as i64;
    let Some(groups) = Groups::new(set, doppler_shift, step) else { return Vec::new() };
    let grouped = (0..groups.size * groups.count + groups.remainder)
        .map(|v| groups.spacing * (v / groups.size) + v % groups.size * step);
    let extra = groups.extra_runs.into_iter().flat_map(|(first, count)| (0..count).map(move |v| first + v * step));
    grouped.chain(extra).map(|shift| shift as usize).collect()
}

/// How a restricted set packs its shifts between their Doppler aliases.
struct Groups {
    size: i64,
    spacing: i64,
    count: i64,
    remainder: i64,
    /// First shift and count of the further runs that type B fits into gaps.
    extra_runs: [(i64, i64); 2],
}

impl Groups {
    /// `d` is d_u and `n` is N_CS, as in the standard.
    fn new(set: RestrictedSet, d: i64, n: i64) -> Option<Self> {
        const L: i64 = LONG_LENGTH as i64;
        // `free` holds a group's shifts, `guard` parts groups, `span` holds the groups, `rest` the remainder.
        let pack = |free: i64, guard: i64, span: i64, rest: i64| {
            let size = free / n;
            let spacing = guard + size * n;
            let count = span / spacing;
            let remainder = (rest - count * spacing).div_euclid(n).max(0);
            Groups { size, spacing, count, remainder, extra_runs: [(0, 0); 2] }
        };
        let capped = |groups: Groups| Groups { remainder: groups.remainder.min(groups.size), ..groups };
        let type_a = set == RestrictedSet::TypeA;
        Some(if d < n || 2 * d > L - n {
            return None;
        } else if type_a && 3 * d < L {
            pack(d, 2 * d, L, L - 2 * d)
        } else if type_a {
            capped(pack(L - 2 * d, L - 2 * d, d, d))
        } else if 5 * d < L {
            pack(d, 4 * d, L, L - 4 * d)
        } else if 4 * d <= L - n {
            capped(pack(L - 4 * d, L - 4 * d, d, d))
        } else if 4 * d >= L + n && 7 * d < 2 * L {
            let groups = pack(4 * d - L, 4 * d - L, d, L - 3 * d);
            let (used, left) = (groups.count * groups.spacing, 4 * d - L - groups.remainder * n);
            let second = (d - used).min(left).div_euclid(n);
            let third = if groups.remainder > 0 { left } else { d - used }.div_euclid(n) - second;
            let extra_runs =
                [(L - 3 * d + used + groups.remainder * n, second), (L - 2 * d + used + second * n, third)];
            Groups { extra_runs, ..groups }
        } else if 7 * d >= 2 * L && 3 * d <= L - n {
            let groups = pack(L - 3 * d, L - 3 * d, d, 4 * d - L);
            let used = groups.count * groups.spacing;
            let second = (d - used).min(L - 3 * d - groups.remainder * n).div_euclid(n);
            Groups { extra_runs: [(d + used + groups.remainder * n, second), (0, 0)], ..groups }
        } else if 3 * d >= L + n && 5 * d < 2 * L {
            pack(3 * d - L, 3 * d - L, d, L - 2 * d)
        } else if 5 * d >= 2 * L {
            pack(L - 2 * d, 2 * (L - 2 * d), L - d, 3 * d - L)
        } else {
            return None;
        })
    }
}
