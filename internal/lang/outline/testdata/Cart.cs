using System.Linq;
using Money = System.Decimal;

namespace Shop.Carts
{
    public interface IPriced { int Total(); }
    public enum State { Open, Paid }
    public record Line(string Sku, int Count);

    /// <summary>Holds lines.</summary>
    public class Cart : Basket, IPriced
    {
        private readonly Store store = new Store();
        public int Count { get; set; }

        public Cart(Store first) { Reset(first); }

        public int Total()
        {
            var sum = store.Price<int>("tea");
            return lines.Select(Weigh).Sum(x => x + sum);
        }

        [Fact]
        public static void AddsUp() => new Cart(null)?.Total();
    }
}
