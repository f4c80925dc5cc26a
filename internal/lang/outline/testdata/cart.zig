const std = @import("std");

pub const Cart = struct {
    pub fn total(self: Cart) u32 {
        return weigh(self.lines);
    }
};
