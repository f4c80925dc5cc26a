-- Adds the lines up.
function Cart:total()
  return weigh(self.lines)
end

local function reset() end
