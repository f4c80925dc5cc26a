import 'package:shop/store.dart';

/// Holds lines.
class Cart extends Basket {
  int total(int tax) {
    // weigh is not called here
    if (ready()) {
      return store.price("tea") + tax;
    }
    return Sum(tax) ?? '${upper(name)}';
  }

  Future<void> clear() async => reset();
}
