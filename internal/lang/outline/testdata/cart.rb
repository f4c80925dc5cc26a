require 'json'
require_relative '../store'

module Shop
  LIMIT = 10

  # Holds lines.
  class Cart < Basket
    include Priced
    attr_reader :count
    before_save :check

    def self.empty
      Cart.new(nil)
    end

    def total(extra, tax = 0)
      sum = store.price "tea"
      self.count = "#{weigh(sum)}"
      lines.map { |x| x + extra }.empty?
      reset
    end

    def count=(n); end
    def paid?; end
  end

  class Carts::Gift; end
end
