defmodule Shop.Cart do
  alias Shop.Store
  import Enum

  @doc "Adds the lines up."
  def total(cart, tax \\ 0) when is_map(cart) do
    sum = Store.price("tea")
    cart |> weigh |> Enum.map(&round_up/1) |> add("#{upper(sum)}")
  end

  # Has no lines.
  defp empty?, do: true
  defmacro traced(body), do: body

  test "adds up" do
    assert total(%{}) == 0
  end
end

defprotocol Priced do
  def price(item)
end
