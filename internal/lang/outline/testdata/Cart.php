<?php
namespace Shop\Carts;

use Shop\Store\Store;
use function Shop\Store\price as cost;

interface Priced { public function total(): int; }
trait Counts { public function count() { return 0; } }
enum State { case Open; }

/** Holds lines. */
class Cart extends Basket implements Priced
{
    use Counts;
    const LIMIT = 10;
    private $store;

    public function __construct(Store $store) { $this->store = new Store; }

    public function total(): int
    {
        $sum = $this->store->price("tea");
        return cost($sum) + Tax::on($sum) + \Shop\weigh("{$this->name()}");
    }
}

function shout($text) { return strtoupper($text); }
