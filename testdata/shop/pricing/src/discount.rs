/// A way to lower a price.
pub trait Discount {
    fn apply(&self, cents: u32) -> u32;
}

/// Takes a share off.
pub struct Percent(pub u32);

impl Discount for Percent {
    fn apply(&self, cents: u32) -> u32 {
        cents - cents * self.0 / 100
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn takes_a_share_off() {
        assert_eq!(Percent(50).apply(200), 100);
    }
}
