contract Cart is Basket {
    event Paid(uint cents);

    function total() public view returns (uint) {
        emit Paid(weigh());
    }
}
