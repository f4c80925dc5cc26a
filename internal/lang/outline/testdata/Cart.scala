package shop.carts

import shop.store.{Store, price => cost}

trait Priced {
  def total: Int
}

enum State { case Open, Paid }

/** Holds lines. */
class Cart(val store: Store) extends Basket with Priced {
  private var count = 0

  def total: Int = {
    val sum = store.price("tea")
    lines.map(x => cost(x) + sum) merge other
  }
}

object Cart {
  type Sku = String
  def empty(name: String) = new Cart(s"${upper(name)}")
}
