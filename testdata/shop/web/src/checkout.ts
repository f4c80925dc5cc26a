import { Cart, type Priced } from './index'

export function label(priced: Priced): string {
  return `${(priced.total() / 100).toFixed(2)} EUR`
}

export function checkout(prices: number[]): number {
  const cart = new Cart()
  prices.forEach((cents) => cart.add(cents))
  return cart.total()
}
