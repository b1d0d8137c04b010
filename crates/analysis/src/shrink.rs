//! Makes a witness as short as it can be.

/// Leaves out runs of items, the longest first, while `holds` stays true. No single item of the
/// result can go.
pub fn shrink<T: Clone>(mut items: Vec<T>, mut holds: impl FnMut(&[T]) -> bool) -> Vec<T> {
    let mut run = items.len().div_ceil(2).max(1);
    loop {
        let (before, mut end) = (items.len(), items.len());
        while end > 0 {
            let start = end.saturating_sub(run);
            let shorter = [&items[..start], &items[end..]].concat();
            if holds(&shorter) {
                items = shorter;
            }
            end = start;
        }
        if run == 1 && items.len() == before {
            return items;
        }
        run = run.div_ceil(2);
    }
}
