open Store

type state = Open | Paid
type line = { sku : string }
exception Empty

module type PRICED = sig
  val total : int -> int
end

(** Adds the lines up. *)
let total cart =
  let sum = Store.price "tea" in
  List.map (fun x -> weigh x + sum) cart |> round_up

let limit = 10
let shout = fun text -> upper text

module Gift = struct
  let wrap () = total []
end

class basket = object
  method clear = reset ()
end
