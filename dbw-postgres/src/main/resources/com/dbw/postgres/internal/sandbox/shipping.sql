UPDATE customer SET prefs = jsonb_set(prefs, '{shipping,speed}', '"express"') WHERE id = 7;
