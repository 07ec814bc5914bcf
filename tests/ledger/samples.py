"""One function in each language, with every kind of check that the language has."""

PYTHON = """
MAX_ITEMS = 50


def checkout(cart, user, store):
    if cart is None:
        raise ValueError("no cart")
    if not user.is_active or user.is_banned:
        raise PermissionError("user may not buy")
    if len(cart.items) > MAX_ITEMS:
        raise ValueError("too many items")
    assert cart.currency in store.currencies
    for item in cart.items:
        if item.quantity == 0:
            continue
        store.reserve(item, exclusive=True)
    if cart.coupon:
        cart.total -= cart.coupon.value
    ships_free = cart.total >= 100 and not cart.is_heavy
    match cart.method:
        case "card":
            fee = store.card_fee
        case "invoice":
            fee = store.invoice_fee
    try:
        receipt = store.charge(cart.total + fee, ships_free)
    except (TimeoutError, ConnectionError):
        return None
    finally:
        store.unlock(cart)
    cart.items.clear()
    return receipt
"""

TYPESCRIPT = """
export async function checkout(cart: Cart, user: User, store: Store) {
  if (cart == null) {
    throw new Error("no cart");
  }
  if (!user.isActive || user.isBanned) {
    throw new Error("user may not buy");
  }
  if (cart.items.length > 50) throw new RangeError("too many items");
  for (const item of cart.items) {
    if (item.quantity === 0) continue;
    await store.reserve(item, { exclusive: true, ttl: 30 });
  }
  const shipsFree = cart.total >= 100 && !cart.isHeavy;
  let fee = 0;
  switch (cart.method) {
    case "card":
      fee = store.cardFee;
      break;
    case "invoice":
      fee = store.invoiceFee;
      break;
  }
  try {
    return await store.charge(cart.total + fee, shipsFree);
  } catch (error) {
    return undefined;
  } finally {
    store.unlock(cart);
  }
}
"""

GO = """
package shop

func Checkout(cart *Cart, user *User, store *Store) (*Receipt, error) {
	if cart == nil {
		return nil, errors.New("no cart")
	}
	if !user.Active || user.Banned {
		return nil, errors.New("user may not buy")
	}
	if len(cart.Items) > 50 {
		return nil, errors.New("too many items")
	}
	store.Lock()
	defer store.Unlock()
	if err := store.Reserve(cart.Items); err != nil {
		return nil, err
	}
	fee := 0
	switch cart.Method {
	case "card":
		fee = store.CardFee
	case "invoice":
		fee = store.InvoiceFee
	}
	receipt, err := store.Charge(cart.Total + fee)
	if err != nil {
		return nil, fmt.Errorf("charge: %w", err)
	}
	return receipt, nil
}
"""

RUST = """
pub fn checkout(cart: &mut Cart, user: &User, store: &Store) -> Result<Receipt, Error> {
    if !user.is_active || user.is_banned {
        return Err(Error::Forbidden);
    }
    if cart.items.len() > 50 {
        bail!("too many items");
    }
    assert!(cart.currency == store.currency, "wrong currency");
    let rate = store.tax_rate(&cart.region)?;
    let fee = match cart.method {
        Method::Card => store.card_fee,
        Method::Invoice => store.invoice_fee,
        _ => 0,
    };
    cart.items.sort();
    store.reserve(&cart.items)?;
    store.charge(cart.total * rate + fee)
}
"""

JAVA = """
class Shop {
    Receipt checkout(Cart cart, User user) {
        if (cart == null) {
            throw new IllegalArgumentException("no cart");
        }
        if (!user.isActive() || user.isBanned()) {
            throw new SecurityException("user may not buy");
        }
        if (cart.items().size() > 50) {
            throw new IllegalArgumentException("too many items");
        }
        int fee = 0;
        switch (cart.method()) {
            case CARD:
                fee = cardFee;
                break;
            case INVOICE:
                fee = invoiceFee;
                break;
        }
        store.reserve(cart.items(), true);
        try {
            return store.charge(cart.total() + fee);
        } catch (IOException | TimeoutException e) {
            throw new PaymentException(e);
        } finally {
            store.unlock(cart);
        }
    }
}
"""

JAVASCRIPT = TYPESCRIPT.replace(": Cart", "").replace(": User", "").replace(": Store", "")

SAMPLES = {
    "shop.py": PYTHON,
    "shop.ts": TYPESCRIPT,
    "shop.tsx": TYPESCRIPT,
    "shop.js": JAVASCRIPT,
    "shop.go": GO,
    "shop.rs": RUST,
    "Shop.java": JAVA,
}
