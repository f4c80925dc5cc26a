//! Discounts on prices in cents.

mod discount;

pub use discount::{Discount, Percent};

/// The price after every discount.
pub fn price(cents: u32, discounts: &[&dyn Discount]) -> u32 {
    discounts.iter().fold(cents, |cents, d| d.apply(cents))
}

/// The price for members.
pub fn member_price(cents: u32) -> u32 {
    Percent(10).apply(cents)
}
