import Foundation

protocol Priced {
    func total() -> Int
}

enum State { case open, paid }
struct Line { let sku: String }
typealias Sku = String

/// Holds lines.
class Cart: Basket, Priced {
    private var count = 0

    init(store: Store) { reset(to: store) }

    func total() -> Int {
        let sum = store.price("tea")
        return lines.map { x in weigh(x) + sum }.count
    }
}

extension Cart {
    static func empty(name: String) -> Cart { Cart(store: "\(upper(name))") }
}
