"""The methods of Huang (2003), Zhao and Zhao (2009), and Štajner and Grobelnik (2009)."""
