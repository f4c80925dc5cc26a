package shop.carts

import shop.store.Store
import shop.store.price as cost

interface Priced {
    fun total(): Int
}

enum class State { OPEN, PAID }

/** Holds lines. */
class Cart(val store: Store, first: Int) : Basket(first), Priced {
    private var count = 0

    override fun total(): Int {
        val sum = store.price("tea")
        return lines.map(::weigh).sumOf { x -> cost(x) + sum }
    }

    companion object {
        fun empty() = Cart(Store(), 0)
    }
}

object Carts

typealias Sku = String

fun String.shout(times: Int) = "${upper(this)} $times"

@Test
fun addsUp() {
    1 plus 2
}
