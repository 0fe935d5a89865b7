// expect: catcher:2 { middle:2 { thrower:2 cleanup:2 } after:2 }
// win32: catcher:2 { middle:2 { thrower:2 } cleanup:2 after:2 }
// holds: catcher
// output: 2 2
program exceptions;
{$mode objfpc}
uses SysUtils;

var
  Cleaned, Finished, Spins: LongInt;

procedure Cleanup;
begin
  Inc(Cleaned);
end;

procedure After;
begin
  Inc(Finished);
end;

procedure Thrower;
begin
  raise Exception.Create('on purpose');
end;

procedure Middle;
begin
  try
    Thrower;
  finally
    Cleanup;
  end;
end;

procedure Catcher;
begin
  try
    Middle;
  except
    for Spins := 1 to 30000000 do;
  end;
  After;
end;

begin
  Catcher;
  Catcher;
  WriteLn(Cleaned, ' ', Finished);
end.
