/** Something that has a price. */
export interface Priced {
  total(): number
}

/** The cart, as the browser knows it. */
export class CartClient implements Priced {
  private cents: number[] = []

  add(cents: number): void {
    this.cents.push(cents)
  }

  /** The sum of all that was added. */
  total(): number {
    return this.cents.reduce((sum, cents) => sum + cents, 0)
  }
}
